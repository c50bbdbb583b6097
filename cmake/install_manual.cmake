# Runs at install time, with `source` and `staging` set. Installs docs/, with its links to the catalogue, the examples
# and the headers turned to where those are installed.
file(REMOVE_RECURSE ${staging})
file(COPY ${source}/docs ${source}/README.md DESTINATION ${staging})
file(GLOB_RECURSE pages ${staging}/docs/*.md)
foreach(page IN LISTS pages)
    file(READ ${page} text)
    string(REGEX REPLACE "(\\]\\([./]+)(kernels_src|configs|examples)/" "\\1../../kernelab/\\2/" text "${text}")
    string(REGEX REPLACE "(\\]\\([./]+)core/abi/" "\\1../../../include/" text "${text}")
    file(WRITE ${page} "${text}")
endforeach()
file(INSTALL ${staging}/ DESTINATION ${CMAKE_INSTALL_PREFIX}/share/doc/kernelab)
