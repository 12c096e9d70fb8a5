#include "api/communicators.hpp"
#include "c/communicators/comm_object.hpp"
#include "c/environment/hardware.hpp"
#include "comm/constructors.hpp"

namespace transom::shim {
namespace {

constexpr std::int64_t left_out = -1;
constexpr const char *resource_key = "mpi_hw_resource_type";

std::int64_t colour_at(const HardwareLevel &level) {
  return confining_part(level).value_or(left_out);
}

/// Takes a level's name with or without its scheme, in any letter case.
std::int64_t colour_of_resource(const InfoObject &info) {
  const std::string name = normalised(info.get(resource_key).value_or(""));
  if (name == "mpi_shared_memory") return colour_at(hardware_levels[0]);
  for (const HardwareLevel &level : hardware_levels) {
    const std::string known = normalised(level.name);
    if (known == name || known == "hwloc://" + name) return colour_at(level);
  }
  return left_out;
}

std::int64_t colour_of(int split_type, const InfoObject &info) {
  switch (split_type) {
    case MPI_UNDEFINED:
      return left_out;
    case MPI_COMM_TYPE_SHARED:
    case MPI_COMM_TYPE_HW_UNGUIDED:
      return colour_at(hardware_levels[0]);
    case MPI_COMM_TYPE_HW_GUIDED:
    case MPI_COMM_TYPE_RESOURCE_GUIDED:
      return colour_of_resource(info);
    default:
      fail(ErrorClass::argument, "split_type is ", split_type,
           ", which is neither MPI_UNDEFINED nor one of the MPI_COMM_TYPE_ constants");
  }
}

comm::Kinship kinship_of(int split_type, const InfoObject &info) {
  if (split_type != MPI_COMM_TYPE_RESOURCE_GUIDED) return comm::Kinship::host;
  const std::string set = normalised(info.get("mpi_pset_name").value_or(""));
  if (set == "mpi://world") return comm::Kinship::job;
  return set == "mpi://self" ? comm::Kinship::process : comm::Kinship::host;
}

/// Splits a host's communicator by ever smaller parts, until it is smaller than the parent.
comm::CommunicatorPtr narrow(comm::CommunicatorPtr child, int parent_size, int key, MPI_Info info) {
  for (const HardwareLevel &level : hardware_levels) {
    if (child && level.siblings_file != nullptr) child = comm::split(*child, colour_at(level), key);
    if (!child || child->size() == parent_size) continue;
    if (info != MPI_INFO_NULL) lookup(info, "info").set(resource_key, level.name);
    return child;
  }
  return nullptr;
}

}  // namespace

void comm_split_type(CommObject &comm, int split_type, int key, MPI_Info info, MPI_Comm *newcomm) {
  comm::Communicator &parent = *comm.communicator;
  const bool is_unguided = split_type == MPI_COMM_TYPE_HW_UNGUIDED;
  if (is_unguided) require_intra(comm);
  const comm::Kinship kinship = kinship_of(split_type, hints(info));
  const std::int64_t colour =
      kinship == comm::Kinship::host ? colour_of(split_type, hints(info)) : 0;
  comm::CommunicatorPtr child = comm::split(parent, colour, key, kinship);
  if (is_unguided) child = narrow(std::move(child), parent.size(), key, info);
  *newcomm = publish_communicator(std::move(child), comm, hints(info));
}

}  // namespace transom::shim
