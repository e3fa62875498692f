target_sources(julesz PRIVATE
  automatic.cpp
  cuts.cpp
  cutter.cpp
  grid.cpp
  local_model.cpp
  local_search.cpp
  mean_field.cpp
  message_units.cpp
  messages.cpp
  pair_tables.cpp
  solve.cpp
  temperatures.cpp
  typical_costs.cpp
  via_graph.cpp)
