# frozen_string_literal: true

module MasCUDA
  module Tuning
    # Makes the steps that a simulation is asked for. Now and then it looks whether the run is long enough to repay
    # code for the size that the populations have come to, or tuning. A short run is one call of the runtime.
    class Pilot
      # Between two looks. They grow with the run, as each must win the GVL back from any busy thread.
      SLICES = (0.2..10.0)
      # Longer than any run.
      WHOLE = 1e9

      def initialize(rig, workshop, budget, code, automatic:)
        @rig = rig
        @workshop = workshop
        @budget = budget
        @code = code
        @automatic = automatic
        @next_look = SLICES.begin
        @keeps_runs_whole = false
        @search = nil
        @profile = nil
      end

      def run(count)
        first = @rig.steps
        last = first + count
        advance(count)
        advance(last - @rig.steps) until @rig.steps >= last || (@rig.steps > first && @rig.stopped?)
      end

      # From now on it looks only as a run begins.
      def keep_runs_whole = @keeps_runs_whole = true

      # From now on every kernel is timed, and nothing is tuned.
      def start_profile = @profile = []

      def profile = @profile&.concat(@rig.take_times) || []

      private

      def code = @search&.best || @code

      def slice = (@budget.elapsed / 4).clamp(SLICES)

      def advance(left)
        return if left.positive? && @budget.elapsed >= @next_look && improved?(left)

        @budget.earn(@rig.cruise(code.program, left, @keeps_runs_whole ? WHOLE : slice, timed: !@profile.nil?))
      end

      # Does one piece of work, if any is worth doing. A failure only ends the attempts: if it has spoiled the
      # simulation, the next step raises it again.
      def improved?(left)
        @rig.check
        if !code.choices.suit?(@rig.sizes) && @budget.refit?(left, @rig.pace) then charging { refit(@rig.sizes) }
        elsif worth_tuning?(left) then charging { search.advance(left) }
        else @next_look = @budget.elapsed + slice
        end
        @budget.elapsed >= @next_look
      rescue DeviceError, DataError
        @next_look = Float::INFINITY
        false
      end

      # Failing all else, the old program stands for the new size, so that no compile is tried twice.
      def refit(sizes)
        profile
        known = (@workshop.recall(sizes) if @automatic)
        usual = Choices.new(sizes)
        made = (Code.load(known, @workshop, @rig) if known&.suit?(sizes)) || Code.load(usual, @workshop, @rig)
        @code = made || Code.new(usual, code.program)
        @search = nil
        @rig.settle(@code.program)
      end

      def search = @search ||= Search.new(@rig, @workshop, @code) { |choices| @workshop.remember(choices) }

      def worth_tuning?(left)
        @automatic && !@profile && @budget.tune?(0, left, @rig.pace) && !search.done? &&
          @budget.tune?(search.compiles_to_begin, left, @rig.pace)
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
