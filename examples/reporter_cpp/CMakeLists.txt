cmake_minimum_required(VERSION 3.16)
project(brief CXX)

find_package(kernelab 0.1 REQUIRED)
kernelab_add_reporter(brief reporter.cpp)
