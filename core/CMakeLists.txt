file(GLOB_RECURSE sources CONFIGURE_DEPENDS
     base/*.cpp datatype/*.cpp bootstrap/*.cpp transport/*.cpp comm/*.cpp rma/*.cpp runtime/*.cpp)
add_library(transom_core STATIC ${sources})
target_include_directories(transom_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(transom_core PUBLIC TRANSOM_VERSION="${PROJECT_VERSION}")
target_link_libraries(transom_core PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(transom_core PROPERTIES CXX_VISIBILITY_PRESET hidden
                                              VISIBILITY_INLINES_HIDDEN ON)
