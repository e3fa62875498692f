target_sources(julesz PRIVATE
  assign.cpp
  centres.cpp
  feed.cpp
  kmeans.cpp
  labelling.cpp
  matrix_source.cpp
  patch_source.cpp
  points.cpp
  seeding.cpp
  value_range.cpp
  whitening.cpp)
