FC = gfortran
FFLAGS = -O2

nbody: bodies.o gravity.o main.o
	$(FC) $(FFLAGS) -o $@ $^

%.o: %.f90
	$(FC) $(FFLAGS) -c $<

gravity.o: bodies.o
main.o: bodies.o gravity.o

.PHONY: clean
clean:
	rm -f nbody *.o *.mod
