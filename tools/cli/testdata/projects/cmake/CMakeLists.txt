cmake_minimum_required(VERSION 3.20)
project(fill LANGUAGES CUDA)
set(CMAKE_CUDA_ARCHITECTURES 75-real)
add_executable(fill fill.cu)
