target_sources(julesz PRIVATE stereo.cpp)
