find_package(Java 17 QUIET COMPONENTS Runtime Development)
find_program(SWIG_EXECUTABLE NAMES swig swig4.0)
if(Java_FOUND)
  # FindJNI wants AWT, which a headless JDK lacks, and may find another JDK than javac's.
  file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac)
  cmake_path(GET javac PARENT_PATH jdk_bin)
  find_path(JNI_HEADERS jni.h HINTS ${jdk_bin}/../include ${jdk_bin}/../lib/jvm/include)
endif()
if(NOT Java_FOUND OR NOT JNI_HEADERS OR NOT SWIG_EXECUTABLE)
  message(STATUS "Skipping the Java bindings: they need JDK 17 or later and SWIG")
  return()
endif()

set(work ${CMAKE_CURRENT_BINARY_DIR})
set(jars ${PROJECT_BINARY_DIR}/share/java)
set(bindings ${PROJECT_SOURCE_DIR}/bindings)
file(MAKE_DIRECTORY ${jars} ${work}/swig)

# Short runs of the JDK's tools finish sooner without its optimising compiler.
set(brief_jvm -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC)
set(javac_command ${Java_JAVAC_EXECUTABLE} ${brief_jvm} --release 17 -g -Xlint:all
                  $<$<BOOL:${TRANSOM_WERROR}>:-Werror>)
set_property(GLOBAL PROPERTY TRANSOM_JAVAC ${javac_command})

file(GLOB generator_inputs CONFIGURE_DEPENDS src/mpi/*.java templates/* ${bindings}/api/*
     ${bindings}/generator/*.py ${bindings}/generator/java/*.py ${bindings}/generator/java/*.txt)
add_custom_command(
  OUTPUT generated.stamp
  BYPRODUCTS calls.i rules.h rules.cpp
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${work}/src
  COMMAND ${Python3_EXECUTABLE} -B -m generator java ${work}
  COMMAND ${CMAKE_COMMAND} -E touch ${work}/generated.stamp
  WORKING_DIRECTORY ${bindings}
  DEPENDS ${generator_inputs}
  COMMENT "Generating the Java sources")
add_custom_target(java_sources DEPENDS generated.stamp)

add_custom_command(
  OUTPUT jni.cpp swig/Native.java
  COMMAND ${SWIG_EXECUTABLE} -c++ -java -package mpi -noproxy -Werror -I${work} -I${bindings}
          -I${PROJECT_BINARY_DIR}/include -outdir swig -o jni.cpp
          ${CMAKE_CURRENT_SOURCE_DIR}/native/mpi.i
  DEPENDS native/mpi.i native/support.h ${work}/calls.i ${work}/rules.h
          ${PROJECT_BINARY_DIR}/include/mpi.h
  COMMENT "Making the JNI layer with SWIG")

file(GLOB native_sources CONFIGURE_DEPENDS native/*.cpp)
add_library(transom_jni MODULE jni.cpp rules.cpp ${native_sources})
add_dependencies(transom_jni java_sources)
target_include_directories(transom_jni PRIVATE native)
target_include_directories(transom_jni SYSTEM PRIVATE ${JNI_HEADERS} ${JNI_HEADERS}/linux)
target_link_libraries(transom_jni PRIVATE transom_support Transom::mpi)
# RUNPATH, unlike RPATH, lets LD_LIBRARY_PATH choose another library of the standard ABI.
target_link_options(transom_jni PRIVATE LINKER:--enable-new-dtags)
set_target_properties(transom_jni PROPERTIES CXX_VISIBILITY_PRESET hidden)

configure_file(pom.xml.in ${jars}/mpi.pom @ONLY)
configure_file(pom.xml.in ${work}/resources/META-INF/maven/transom/mpi/pom.xml @ONLY)
file(CONFIGURE OUTPUT manifest.txt CONTENT
     "Automatic-Module-Name: mpi\nImplementation-Version: ${PROJECT_VERSION}\n")
set(jar_command ${Java_JAR_EXECUTABLE} ${brief_jvm} --create --file)
# Inline concatenation and an uncompressed jar shorten the start of every rank.
add_custom_command(
  OUTPUT ${jars}/mpi.jar
  COMMAND ${CMAKE_COMMAND} -E rm -rf classes
  COMMAND ${CMAKE_COMMAND} -E copy swig/Native.java src/mpi
  COMMAND ${javac_command} -XDstringConcat=inline -d classes src/mpi/*.java
  COMMAND ${jar_command} ${jars}/mpi.jar --no-compress --manifest manifest.txt -C classes .
          -C resources .
  DEPENDS generated.stamp swig/Native.java ${jars}/mpi.pom
  COMMAND_EXPAND_LISTS
  COMMENT "Building mpi.jar")
add_custom_target(mpi_jar ALL DEPENDS ${jars}/mpi.jar)
add_dependencies(mpi_jar transom_jni)

add_custom_command(
  OUTPUT ${jars}/mpi-sources.jar ${jars}/mpi-javadoc.jar
  COMMAND ${CMAKE_COMMAND} -E rm -rf javadoc
  COMMAND ${Java_JAVADOC_EXECUTABLE} ${brief_jvm} -quiet -notimestamp -sourcepath src -d javadoc
          $<$<BOOL:${TRANSOM_WERROR}>:-Werror> mpi
  COMMAND ${jar_command} ${jars}/mpi-javadoc.jar -C javadoc .
  COMMAND ${jar_command} ${jars}/mpi-sources.jar -C src .
  DEPENDS ${jars}/mpi.jar
  COMMAND_EXPAND_LISTS
  COMMENT "Building the sources and Javadoc jars")
add_custom_target(mpi_javadoc ALL DEPENDS ${jars}/mpi-javadoc.jar)
add_dependencies(mpi_javadoc mpi_jar)

configure_file(mpijavac ${PROJECT_BINARY_DIR}/bin/mpijavac COPYONLY)
install(PROGRAMS mpijavac DESTINATION bin)
install(TARGETS transom_jni LIBRARY DESTINATION lib)
install(FILES ${jars}/mpi.jar ${jars}/mpi.pom ${jars}/mpi-sources.jar ${jars}/mpi-javadoc.jar
        DESTINATION share/java)
