# Installs the package, and builds a separate project against it.
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
add_test(NAME package.install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
set_tests_properties(package.install PROPERTIES FIXTURES_SETUP installed)

function(add_consumer name)
  add_test(NAME package.${name} COMMAND ${CMAKE_CTEST_COMMAND}
    --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/consumer ${CMAKE_CURRENT_BINARY_DIR}/${name}
    --build-generator ${CMAKE_GENERATOR}
    --build-options -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                    -DQUICK_START=${PROJECT_SOURCE_DIR}/examples/quick_start.cu ${ARGN})
  set_tests_properties(package.${name} PROPERTIES FIXTURES_REQUIRED installed)
endfunction()

add_consumer(cpu -DTARGETS=reckon::cpu -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON
             --test-command quick_start)

if(TARGET reckon::reckon)
  set(cuda -DCMAKE_CUDA_COMPILER=${CMAKE_CUDA_COMPILER} -DCUDAToolkit_ROOT=${CUDAToolkit_BIN_DIR}/..)
  add_consumer(cuda -DTARGETS=reckon::reckon ${cuda})
  set_tests_properties(package.cuda PROPERTIES FIXTURES_SETUP consumer_built)
  reckon_add_gpu_test(package.cuda.gpu ${CMAKE_CURRENT_BINARY_DIR}/cuda/quick_start)
  set_tests_properties(package.cuda.gpu PROPERTIES FIXTURES_REQUIRED consumer_built)

  add_consumer(both_targets "-DTARGETS=reckon::reckon$<SEMICOLON>reckon::cpu" ${cuda})
  set_tests_properties(package.both_targets PROPERTIES
                       PASS_REGULAR_EXPRESSION "INTERFACE_RECKON_DEFAULT_BACKEND property")
endif()
