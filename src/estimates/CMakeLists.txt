target_sources(julesz PRIVATE exact_values.cpp kaufman.cpp onsager.cpp series_mean.cpp summarise.cpp)
