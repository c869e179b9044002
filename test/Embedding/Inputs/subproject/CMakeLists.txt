# Builds warp from the folder WARP_SOURCE as a part of this project.
cmake_minimum_required(VERSION 3.25)
project(Parent LANGUAGES CXX)

if(USE_FETCH_CONTENT)
  include(FetchContent)
  FetchContent_Declare(Warp SOURCE_DIR ${WARP_SOURCE})
  FetchContent_MakeAvailable(Warp)
else()
  # FetchContent's build folder, so that the test compiles warp only once.
  add_subdirectory(${WARP_SOURCE} _deps/warp-build EXCLUDE_FROM_ALL)
endif()

add_executable(dialect-only ../Builders.cpp)
target_link_libraries(dialect-only PRIVATE Warp::Dialect)
