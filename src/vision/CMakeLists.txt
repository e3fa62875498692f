target_sources(julesz PRIVATE exposure.cpp stereo.cpp)
