target_sources(julesz PRIVATE
  bands.cpp
  code.cpp
  coder.cpp
  dictionary.cpp
  gaussian_projection.cpp
  labelling.cpp
  learn.cpp
  motion.cpp
  portraits.cpp
  projection.cpp
  pursuit.cpp
  sample.cpp
  scale.cpp
  subspaces.cpp)
