add_library(transom_support STATIC extents.cpp ranks.cpp views.cpp)
target_include_directories(transom_support PUBLIC ${PROJECT_SOURCE_DIR}/bindings)
target_link_libraries(transom_support PUBLIC mpi_abi)
set_target_properties(transom_support PROPERTIES CXX_VISIBILITY_PRESET hidden
                                                 VISIBILITY_INLINES_HIDDEN ON)
