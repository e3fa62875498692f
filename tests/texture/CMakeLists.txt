julesz_add_tests(texture_tests
  inpainting_test.cpp material_test.cpp metamers_test.cpp model_test.cpp recipe_test.cpp structure_test.cpp
  synthesis_quality_test.cpp synthesis_test.cpp)
