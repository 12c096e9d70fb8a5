if(DW_FOUND AND UCX_FOUND)
  add_pytest(checker)
elseif(DW_FOUND)
  add_pytest(checker -k "not two_hosts")
endif()

# The C scenarios are correct programs. A report makes mpiexec fail.
foreach(folder rma point_to_point collectives communicators)
  add_scenarios(${folder}.checked ${folder} 3 LAUNCH --check)
endforeach()
add_scenarios(one_sided.checked one_sided 3 LAUNCH --check
              ARGUMENTS buffers.c dynamic.c locks.c random_programs.c threads.c)
