target_sources(julesz PRIVATE
  grid.cpp
  pair_tables.cpp
  solve.cpp)
