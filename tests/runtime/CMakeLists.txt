julesz_add_tests(runtime_tests
  buffer_pool_test.cpp device_choice_test.cpp gpu_memory_test.cpp image_test.cpp scheduler_test.cpp
  transfer_test.cpp workers_test.cpp)
