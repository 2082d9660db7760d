# frozen_string_literal: true

module MasCUDA
  class Sweep
    # Shares a sweep's runs among the ranks of an MPI job. Rank 0 leads: it hands out runs, takes in results, and
    # makes runs too. The others only ask, and wait for the answer, so two ranks never send to each other at once.
    #
    #   asked                                   answered
    #   [host, the plan's identity]             [rank on that host, ranks there, a rank's share of the runs]
    #   [results, runs wanted, runs under way]  runs; a rank that gets none and has none under way is done
    #
    # A rank that fails ends without `finish`, upon which the launcher ends the others.
    class Cluster
      NAP_SECONDS = 0.001

      # Nil unless mpirun, or srun with PMIx, started this process.
      def self.join
        return unless ENV.key?("OMPI_COMM_WORLD_SIZE") || ENV.key?("PMIX_RANK")

        rank, size = Native::MPI.start
        new(rank, size)
      end

      attr_reader :size

      def initialize(rank, size)
        @rank = rank
        @size = size
      end

      def leader? = @rank.zero?

      # Yields the Result of each run in the closed Queue.
      def lead(plan, runs, &)
        left = runs.size
        share = [(left + size - 1) / size, 1].max
        machine = Machine.new(plan, share, rank: 0, ranks: welcome(plan, share))
        asking = size - 1
        Lanes.open(machine, Runner.new(plan, share), runs) do |lanes|
          until left.zero? && asking.zero?
            results, is_last = serve(runs)
            results << lanes.take while lanes.ready?
            asking -= 1 if is_last
            left -= results.each(&).size
            sleep(NAP_SECONDS) if results.empty?
          end
        end
      end

      # Makes the runs that the leader hands out.
      def follow(plan)
        rank, ranks, share = ask([host, plan.identity])
        runs = Queue.new
        Lanes.open(Machine.new(plan, share, rank:, ranks:), Runner.new(plan, share), runs) do |lanes|
          busy = 0
          results = []
          loop do
            busy += ask([results.map(&:to_data), lanes.size - busy, busy]).each { |run| runs << run }.size
            break if busy.zero?

            results = [lanes.take]
            results << lanes.take while lanes.ready?
            busy -= results.size
          end
        end
        nil
      end

      def finish = Native::MPI.finish

      private

      def host = Quotation.readable(Etc.uname.fetch(:nodename))

      # Returns the number of ranks on this host.
      def welcome(plan, share)
        hosts = Array.new(size, host)
        (size - 1).times do
          rank, (name, identity) = await
          raise DataError, "rank #{rank} has another model or sweep than rank 0" if identity != plan.identity

          hosts[rank] = name
        end
        (1...size).each { |rank| post(rank, [hosts.first(rank).count(hosts[rank]), hosts.count(hosts[rank]), share]) }
        hosts.count(host)
      end

      # Answers one question, if any waits. Returns its results, and whether that rank is done.
      def serve(runs)
        rank, (results, wanted, busy) = poll || (return [[], false])
        given = Array.new(wanted) { runs.pop }.compact
        post(rank, given)
        [results.map { |data| Result.from_data(data) }, busy.zero? && given.empty?]
      end

      def ask(question)
        post(0, question)
        await.last
      end

      def post(rank, data) = Native::MPI.post(rank, JSON.generate(data))

      def poll = Native::MPI.poll&.then { |rank, text| [rank, JSON.parse(text)] }

      # MPI's own wait would spin on a core, and not hear Ctrl-C.
      def await
        sleep(NAP_SECONDS) until (message = poll)
        message
      end
    end
  end
end
