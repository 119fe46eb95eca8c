# cmake -DSOURCE=file -DNAME=macro -P expect_error.cmake -- COMPILER ARGUMENTS...
# Passes if the source, with NAME defined, gives exactly one error, with the words beside NAME.
set(command)
foreach(i RANGE 6 ${CMAKE_ARGC})
  list(APPEND command ${CMAKE_ARGV${i}})
endforeach()

file(READ "${SOURCE}" text)
string(REGEX MATCH "defined\\(${NAME}\\) // ([^\n]+)" line "${text}")
set(words "${CMAKE_MATCH_1}")

set(ENV{LC_ALL} C)
execute_process(COMMAND ${command} -D${NAME} "${SOURCE}" RESULT_VARIABLE failed
                OUTPUT_VARIABLE output ERROR_VARIABLE output)
string(REPLACE "\\'" "'" output "${output}")
string(REGEX MATCHALL "error: " errors "${output}")
list(LENGTH errors error_count)
string(REGEX MATCH "error: [^\n]*reckon: [^\n]*" sentence "${output}")
string(FIND "${sentence}" "${words}" position)
if(NOT words OR NOT failed OR NOT error_count EQUAL 1 OR position EQUAL -1)
  message(FATAL_ERROR "expected one error that says \"${words}\", and got:\n${output}")
endif()
