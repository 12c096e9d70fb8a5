// Loads the optional libraries, in a program whose RPATH holds other copies of what they need.
#include <cstdio>

#include "bootstrap/clients.hpp"
#include "transport/network/fabric.hpp"

int main() {
  std::puts(transom::transport::describe_ucx_support().c_str());
  std::puts(transom::bootstrap::describe_pmix_support().c_str());
}
