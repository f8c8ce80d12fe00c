# Each C file here is a GLib test program that may use any folder of src/.
file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_unit_test(${name} SOURCES ${source} USES cli)
endforeach()
