julesz_add_tests(texture_tests
  metamers_test.cpp model_test.cpp recipe_test.cpp synthesis_quality_test.cpp synthesis_test.cpp)
