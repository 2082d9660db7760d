# frozen_string_literal: true

module MasCUDA
  class Sweep
    # Threads that each take run after run from a Queue. Steps are made without the GVL, so they overlap.
    class Lanes
      # Runs that are under way when the block ends are broken off.
      def self.open(machine, runner, runs)
        machine.open(->(options) { runner.compile_first(options) }) do |places|
          lanes = new(places, runner, runs)
          begin
            lanes.start
            yield lanes
          ensure
            lanes.stop
          end
        end
      end

      # `places` has the options of `new` for each lane.
      def initialize(places, runner, runs)
        @places = places
        @runner = runner
        @runs = runs
        @gate = Gate.new(size)
        @finished = Queue.new
        @threads = []
      end

      def size = @places.size

      def start = size.times { |lane| @threads << Thread.new { work(lane) } }

      # A second Ctrl-C is passed on, to abandon the steps that are being waited for.
      def stop
        @threads.each(&:kill).each(&:join)
      ensure
        @threads.select(&:alive?).each { |thread| thread.raise(Interrupt) }.each(&:join)
      end

      # Whether `take` would return at once.
      def ready? = !@finished.empty?

      # The next Result. Raises what has ended a lane.
      def take
        outcome = @finished.pop
        outcome.is_a?(Exception) ? raise(outcome) : outcome
      end

      private

      def work(lane)
        while (run = @runs.pop)
          @finished << attempt(run, lane)
        end
      rescue Exception => e # rubocop:disable Lint/RescueException
        @finished << e
      end

      # The others may have held the memory that it lacked, and no row is to depend on them.
      def attempt(run, lane)
        options = @places.fetch(lane)
        @gate.together(lane) { @runner.call(run, options, last_try: size == 1) }
      rescue DeviceError
        @gate.alone { @runner.call(run, @places.fetch(lane), last_try: true) }
      end
    end
  end
end
