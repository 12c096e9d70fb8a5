set(junit)
foreach(name junit-jupiter-api junit-jupiter-engine junit-jupiter-params junit-platform-commons
             junit-platform-engine junit-platform-launcher opentest4j apiguardian-api)
  find_file(JAR_${name} ${name}.jar PATH_SUFFIXES share/java share/java/junit5 PATHS /usr)
  if(NOT JAR_${name})
    message(STATUS "Skipping the Java tests: they need JUnit 5 (${name}.jar is missing)")
    return()
  endif()
  string(APPEND junit ":${JAR_${name}}")
endforeach()

find_package(Java 17 QUIET COMPONENTS Runtime)
get_property(javac GLOBAL PROPERTY TRANSOM_JAVAC)
set(jar ${PROJECT_BINARY_DIR}/share/java/mpi.jar)
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
file(GLOB sources CONFIGURE_DEPENDS *.java ${PROJECT_SOURCE_DIR}/examples/java/*.java
     ${PROJECT_SOURCE_DIR}/benchmarks/java/*.java)
# Some JUnit jars name class paths that do not exist.
add_custom_command(
  OUTPUT classes/Launch.class
  COMMAND ${javac} -Xlint:-path -cp ${jar}${junit} -d classes ${sources}
  DEPENDS ${sources} mpi_jar ${jar}
  COMMAND_EXPAND_LISTS
  COMMENT "Compiling the Java tests, examples and benchmark")
add_custom_target(java_tests ALL DEPENDS classes/Launch.class)

# add_java_test(NAME RANKS [UNDER command...] [LAUNCH options...] RUN JVM options, class and arguments...)
function(add_java_test name ranks)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "MPIEXEC;JAVA" "UNDER;LAUNCH;RUN")
  if(NOT arg_MPIEXEC)
    set(arg_MPIEXEC ${PROJECT_BINARY_DIR}/bin/mpiexec)
  endif()
  if(NOT arg_JAVA)
    set(arg_JAVA ${Java_JAVA_EXECUTABLE})
  endif()
  add_test(NAME java.${name}
           COMMAND ${arg_UNDER} ${arg_MPIEXEC} ${arg_LAUNCH} -n ${ranks} ${arg_JAVA} -Xcheck:jni
                   --enable-native-access=ALL-UNNAMED -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
                   -cp ${classes}:${jar}${junit} ${arg_RUN})
  # -Xcheck:jni only prints what it finds, which includes a replaced signal handler.
  set_tests_properties(java.${name} PROPERTIES TIMEOUT 300 FAIL_REGULAR_EXPRESSION "WARNING|Warning")
endfunction()

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *Test.java)
list(TRANSFORM suites REPLACE "\\.java$" "")
add_java_test(all 3 UNDER ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tests/c/check_mirrors.py java
              RUN Launch ${suites})
add_java_test(processes 2 RUN Launch Processes)
add_java_test(forced_collections 2 RUN -Dcollect=true Launch ${suites})
set(one_sided AtomicsTest EpochsTest ErrorsTest LayoutsTest NotifiedTest TransfersTest)
add_java_test(adoption_always 2 RUN Launch ${one_sided})
set_tests_properties(java.adoption_always PROPERTIES ENVIRONMENT TRANSOM_ADOPTION=always)
if(UCX_FOUND)
  add_java_test(two_hosts 2 LAUNCH --virtual-hosts 2 RUN -Dcollect=true Launch ${suites})
endif()
# The jar is built for JDK 17, so a later JDK that is installed beside it runs this from source.
file(GLOB later_jdks /usr/lib/jvm/*-2[2-9]-* /usr/lib/jvm/*-[3-9][0-9]-* ${PROJECT_BINARY_DIR}/later_jdk)
if(Java_VERSION VERSION_GREATER_EQUAL 22)
  set(TRANSOM_JAVA_22 ${Java_JAVA_EXECUTABLE})
endif()
find_program(TRANSOM_JAVA_22 java PATHS ${later_jdks} PATH_SUFFIXES bin NO_DEFAULT_PATH)
if(TRANSOM_JAVA_22)
  add_java_test(segments 2 JAVA ${TRANSOM_JAVA_22}
                RUN ${CMAKE_CURRENT_SOURCE_DIR}/jdk22/Segments.java)
else()
  message(STATUS "Skipping the Java test of MemorySegment: it needs JDK 22 or later")
endif()
add_test(NAME java.exceptions
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exceptions.sh ${PROJECT_BINARY_DIR}/bin/mpiexec
                 ${Java_JAVA_EXECUTABLE} ${classes}:${jar})
add_test(NAME java.example
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/example.sh ${PROJECT_BINARY_DIR} ${Java_JAVA_EXECUTABLE}
                 ${PROJECT_SOURCE_DIR}/examples/java)
set_tests_properties(java.example java.exceptions PROPERTIES TIMEOUT 300)

set(TRANSOM_OTHER_MPI "" CACHE PATH "Another MPI with the standard ABI, to run the Java tests on")
if(TRANSOM_OTHER_MPI)
  set(other MPIEXEC ${TRANSOM_OTHER_MPI}/bin/mpiexec
            RUN -Dmpi.library=${TRANSOM_OTHER_MPI}/lib/libmpi_abi.so.1)
  add_java_test(other_mpi 2 ${other} -Dstandard=true Launch ${suites})
  add_java_test(other_mpi.example 2 ${other} Histogram)
endif()
