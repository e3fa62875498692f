target_sources(julesz PRIVATE
  cuts.cpp
  cutter.cpp
  grid.cpp
  message_units.cpp
  messages.cpp
  pair_tables.cpp
  solve.cpp
  via_graph.cpp)
