# frozen_string_literal: true

module MasCUDA
  module Tuning
    # Makes the steps that a simulation is asked for. Now and then it looks whether the run is long enough to repay
    # code for the size that the populations have come to, or tuning. A short run is one call of the runtime.
    class Pilot
      # Between two looks. They grow with the run, as each must win the GVL back from any busy thread.
      SLICES = (0.2..10.0)

      def initialize(rig, workshop, budget, code, automatic:)
        @rig = rig
        @workshop = workshop
        @budget = budget
        @code = code
        @automatic = automatic
        @tunes = automatic
        @next_look = SLICES.begin
        @search = nil
        @profile = nil
      end

      def run(count)
        first = @rig.steps
        loop do
          left = first + count - @rig.steps
          (@budget.elapsed >= @next_look && improve(left)) || cruise(left)
          break if @rig.steps - first >= count || (@rig.steps > first && @rig.stopped?)
        end
      end

      # From now on every kernel is timed, and nothing is tuned.
      def start_profile
        @tunes = false
        @profile = []
      end

      def profile = @profile&.concat(@rig.take_times) || []

      private

      def code = @search&.best || @code

      def slice = (@budget.elapsed / 4).clamp(SLICES)

      def cruise(left) = @budget.earn(@rig.cruise(code.program, left, slice, timed: !@profile.nil?))

      # Does one piece of work if any is worth doing, and says whether it did. A failure only ends the attempts: if it
      # has spoiled the simulation, the next step raises it again.
      def improve(left)
        @rig.check
        return true if refit(left) || tune(left)

        @next_look = @budget.elapsed + slice
        false
      rescue DeviceError, DataError
        @next_look = Float::INFINITY
        false
      end

      def refit(left)
        sizes = @rig.sizes
        return false if code.choices.suit?(sizes) || !@budget.refit?(left, @rig.pace)

        profile
        charging { adopt([(@workshop.recall(sizes) if @automatic), Choices.new(sizes)].compact) }
        true
      end

      # Failing all these, the old program stands for the new size, so that they are not tried again.
      def adopt(wishes)
        fitting = wishes.select { |choices| choices.suit?(@rig.sizes) }
        made = fitting.lazy.filter_map { |choices| Code.load(choices, @workshop, @rig) }.first
        @code = made || Code.new(wishes.fetch(-1), code.program)
        @search = nil
        @rig.settle(@code.program)
      end

      def tune(left)
        return false unless @tunes && @budget.tune?(0, left, @rig.pace)

        search = (@search ||= Search.new(@rig, @workshop, @code) { |choices| @workshop.remember(choices) })
        return false if search.done? || !@budget.tune?(search.compiles_to_begin, left, @rig.pace)

        charging { search.advance(left) }
        true
      end

      def charging
        before = @rig.steps
        started = Tuning.now
        begin
          yield
        ensure
          @budget.charge(Tuning.now - started, (@rig.steps - before) * @rig.pace)
        end
      end
    end
  end
end
