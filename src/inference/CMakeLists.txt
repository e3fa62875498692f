target_sources(julesz PRIVATE options.cpp search.cpp)
