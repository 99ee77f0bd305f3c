# These tests reach into the engine.
target_link_libraries(test_engine PRIVATE cubekiln_engine)
