target_sources(julesz PRIVATE
  grid.cpp
  message_units.cpp
  messages.cpp
  pair_tables.cpp
  solve.cpp
  via_graph.cpp)
