cmake_minimum_required(VERSION 3.16)
project(heat C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
find_package(OpenMP REQUIRED)

add_executable(heat src/main.c src/plate.c src/solver.c src/summary.c)
target_link_libraries(heat PRIVATE OpenMP::OpenMP_C m)
