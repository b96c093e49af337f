// nodes [FAULT]: the ranks share the work that `deck` asks for, and each leaves a file that says
// where it ran. The last one commits the fault.
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

__attribute__((noinline)) static double Work(long steps) {
  volatile double sum = 0;
  for (long step = 0; step < steps; ++step) sum += 1;
  return sum;
}

static long NumberIn(const char* name) {
  long number = 0;
  FILE* file = fopen(name, "r");
  if (file == NULL || fscanf(file, "%ld", &number) != 1) MPI_Abort(MPI_COMM_WORLD, 9);
  fclose(file);
  return number;
}

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 1;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const char* fault = argc > 1 && rank == ranks - 1 ? argv[1] : "";
  if (strcmp(fault, "crash") == 0) raise(SIGSEGV);
  if (strcmp(fault, "hang") == 0) pause();

  const double own = Work(NumberIn("deck") * NumberIn("linked") * NumberIn("prepared") / ranks);
  double sum = 0;
  MPI_Reduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("sum = %.0f\n", sum);

  char name[32];
  char host[64];
  snprintf(name, sizeof name, "rank-%d.out", rank);
  gethostname(host, sizeof host);
  FILE* out = fopen(name, "w");
  fprintf(out, "on %s\n", host);
  fclose(out);
#ifdef MPICH
  // Over TCP, MPICH 4.0 may hang if one rank finalises while another is in an earlier call.
  MPI_Barrier(MPI_COMM_WORLD);
  usleep(300000);
#endif
  MPI_Finalize();
  return 0;
}
