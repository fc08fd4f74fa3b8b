# cmake -S examples -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.13)
project(smo_examples C)

find_package(smo 0.1 REQUIRED)

add_executable(rbf rbf.c)
target_link_libraries(rbf PRIVATE smo::smo)

add_executable(rbf_static rbf.c)
target_link_libraries(rbf_static PRIVATE smo::static)
