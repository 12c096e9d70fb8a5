// A rank that uses only the bootstrap. Its arguments are steps, each "STEP" or "RANK:STEP".
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "base/error.hpp"
#include "bootstrap/bootstrap.hpp"

namespace {

using transom::text;
using transom::bootstrap::Bootstrap;

std::string every_byte(int rank) {
  std::string bytes(3000, '\0');
  for (std::size_t at = 0; at < bytes.size(); ++at) bytes[at] = static_cast<char>(at + rank);
  return bytes;
}

void exchange(Bootstrap &job) {
  job.put("long", every_byte(job.rank()));
  job.put("empty", "");
  job.fence();
  const int next = (job.rank() + 1) % job.size();
  if (job.get(next, "long") != every_byte(next) || !job.get(next, "empty").empty()) job.abort(99);
  job.fence();
}

void perform(Bootstrap &job, const std::string &step, const std::string &value) {
  if (step == "exchange") return exchange(job);
  if (step == "fence") return job.fence();
  if (step == "finalize") return job.finalize();
  if (step == "note") return job.set_waiting(value);
  if (step == "abort") job.abort(std::stoi(value));
  if (step == "exit") std::exit(std::stoi(value));
  if (step == "identify") {
    std::printf("%d/%d host %d program %d\n", job.rank(), job.size(), job.host_of(job.rank()),
                job.application_number());
  } else if (step == "print") {
    std::printf("%s\n", value.c_str());
  } else if (step == "get") {
    job.get(0, value);
  } else if (step == "raise") {
    std::raise(std::stoi(value));
  } else if (step == "system") {
    if (std::system(value.c_str()) != 0) job.abort(98);
  } else if (step == "pause") {
    sleep(60);
  } else {
    transom::fail(transom::ErrorClass::argument, "unknown step ", step);
  }
}

}  // namespace

int main(int argc, char **argv) try {
  const auto job = transom::bootstrap::connect();
  for (int at = 1; at < argc; ++at) {
    std::string step = argv[at];
    if (std::isdigit(step[0]) != 0) {
      if (std::stoi(step) != job->rank()) continue;
      step.erase(0, step.find(':') + 1);
    }
    const auto equals = step.find('=');
    perform(*job, step.substr(0, equals), step.substr(equals + 1));
  }
  return 0;
} catch (const std::exception &error) {
  std::fputs(text(error.what(), '\n').c_str(), stderr);
  return 97;
}
