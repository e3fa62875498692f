target_sources(julesz PRIVATE
  cluster.cpp
  domains.cpp
  elimination.cpp
  elimination_order.cpp
  factor_graph.cpp
  feasibility.cpp
  generalized_bp.cpp
  local_moves.cpp
  mean_field.cpp
  messages.cpp
  model.cpp
  neighbours.cpp
  plaquettes.cpp
  propagation.cpp
  region_beliefs.cpp
  solve.cpp
  table_loops.cpp)
