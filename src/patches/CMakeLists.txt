target_sources(julesz PRIVATE
  feed.cpp
  matrix_source.cpp
  patch_source.cpp
  points.cpp)
