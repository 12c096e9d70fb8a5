/* A connected socket between two ranks, for MPI_Comm_join. Each function gives -1 if it fails. */
#include <arpa/inet.h>
#include <stddef.h>
#include <sys/socket.h>

static struct sockaddr_in loopback(int port) {
  return (struct sockaddr_in){
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

int listen_on_loopback(int *port) {
  struct sockaddr_in address = loopback(0);
  socklen_t length = sizeof address;
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(listener, (struct sockaddr *)&address, length) != 0 || listen(listener, 1) != 0 ||
      getsockname(listener, (struct sockaddr *)&address, &length) != 0) {
    return -1;
  }
  *port = ntohs(address.sin_port);
  return listener;
}

/* Accepts if there is a listener, and otherwise connects. */
int meet_on_loopback(int listener, int port) {
  if (listener >= 0) return accept(listener, NULL, NULL);
  const struct sockaddr_in address = loopback(port);
  const int own = socket(AF_INET, SOCK_STREAM, 0);
  return connect(own, (const struct sockaddr *)&address, sizeof address) == 0 ? own : -1;
}
