target_sources(julesz PRIVATE family_grid.cpp orthonormal.cpp primitive.cpp)
