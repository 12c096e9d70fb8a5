#ifdef USE_F08
#define HANDLE(name) type(name)
#define STATUS_TYPE type(MPI_Status)
#else
#define HANDLE(name) integer
#define STATUS_TYPE integer, dimension(MPI_STATUS_SIZE)
#endif
