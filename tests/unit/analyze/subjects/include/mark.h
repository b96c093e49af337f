// Text among the instructions, by which a test finds its place in the file. Subjects never run.
#pragma once

#define MARK(name) __asm__ volatile("nop\n.ascii \"<<" #name ">>\"\n.balign 4" ::: "memory")
#define NOINLINE __attribute__((noinline))
