"""Spawning, ports and names."""

from launching import check_success, run


def test_spawned_programs_share_a_window_with_their_parents(script):
    program = script("""
        parent = MPI.Comm.Get_parent()
        if parent:
            link, value = parent, int(sys.argv[1])
        else:
            codes, value = [], 1
            arguments = [[__file__, "10"], [__file__, "100"]]
            link = comm.Spawn_multiple([sys.executable] * 2, arguments, [2, 1], errcodes=codes)
            assert codes == [[MPI.SUCCESS] * 2, [MPI.SUCCESS]]
        everyone = link.Merge(high=bool(parent))
        with Window(1, int, everyone) as total:
            total[0].add_at(0, value)
        if everyone.rank == 0:
            print(total.local[0])
        everyone.Free()
        link.Disconnect()
        """)
    check_success(run(program), "122")


def test_a_program_that_cannot_start_is_an_error(script):
    program = script("""
        for command, arguments in (("/no/such/program", None), (sys.executable, "one string")):
            try:
                MPI.COMM_SELF.Spawn(command, arguments)
            except MPI.Exception as error:
                assert error.error_class == MPI.ERR_SPAWN and command in str(error), error
            except TypeError as error:
                print(error)
        """)
    check_success(run(program, 0), "args: expected a sequence of strings, not one string")


def test_ranks_meet_through_a_name_and_through_a_socket(script):
    program = script("""
        import socket
        if comm.rank == 0:
            port = MPI.Open_port()
            MPI.Publish_name(name := f"meeting-{os.getpid()}", port)
            comm.send(name, 1)
            first = MPI.COMM_SELF.Accept(port)
            MPI.Unpublish_name(name, port)
            MPI.Close_port(port)
            server = socket.create_server(("127.0.0.1", 0))
            first.send(server.getsockname(), 0)
            wire, _ = server.accept()
        else:
            first = MPI.COMM_SELF.Connect(MPI.Lookup_name(comm.recv(source=0)))
            wire = socket.create_connection(first.recv(source=0))
        second = MPI.Comm.Join(wire.fileno())
        assert second.allgather(comm.rank) == [1 - comm.rank]
        first.Disconnect()
        second.Disconnect()
        print("met")
        """)
    check_success(run(program), "met")
