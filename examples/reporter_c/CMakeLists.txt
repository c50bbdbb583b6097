cmake_minimum_required(VERSION 3.16)
project(failures C)

find_package(kernelab 0.1 REQUIRED)
kernelab_add_reporter(failures failures.c)
