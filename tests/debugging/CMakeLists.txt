if(DW_FOUND)
  add_pytest(debugging)
endif()
