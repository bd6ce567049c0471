# A script that joins INPUTS into OUTPUT, one object whose only global names are those of EXPORTS.
function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE printed COMMAND_ERROR_IS_FATAL ANY)
  set(printed "${printed}" PARENT_SCOPE)
endfunction()

# Without its groups, the object keeps its own copy of each inline function.
run(${LINKER} -r --force-group-allocation -o joined.o --start-group ${INPUTS} --end-group)

# A name that GCC has marked as unique becomes local only by way of being weak.
run(${NM} --portability --defined-only --extern-only joined.o)
string(REGEX MATCHALL "[^ \n]+ u " unique "${printed}")
list(TRANSFORM unique REPLACE "(.+) u " "--weaken-symbol=\\1")
run(${OBJCOPY} ${unique} joined.o)

list(TRANSFORM EXPORTS PREPEND --keep-global-symbol=)
run(${OBJCOPY} --wildcard ${EXPORTS} joined.o ${OUTPUT})
file(REMOVE joined.o)
