CC = mpicc
CFLAGS = -O2 -fopenmp

waves: main.o pond.o
	$(CC) $(CFLAGS) -o $@ $^ -lm

main.o pond.o: pond.h

.PHONY: clean
clean:
	rm -f waves *.o
