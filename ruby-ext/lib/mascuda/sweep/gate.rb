# frozen_string_literal: true

module MasCUDA
  class Sweep
    # Lets threads work together, or one of them alone.
    class Gate
      def initialize(threads)
        @entrance = Mutex.new
        @seats = Array.new(threads) { Mutex.new }
      end

      # Each thread has a `seat` of its own, from 0.
      def together(seat, &)
        @entrance.synchronize { nil }
        @seats.fetch(seat).synchronize(&)
      end

      def alone
        @entrance.synchronize do
          @seats.each(&:lock)
          yield
        ensure
          @seats.select(&:owned?).each(&:unlock)
        end
      end
    end
  end
end
