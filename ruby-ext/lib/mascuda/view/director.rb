# frozen_string_literal: true

module MasCUDA
  module View
    # Changes what is on show: a param, the seed or the model. A new simulation is made on the caller's thread while
    # the old one goes on, and takes its place only if all went well.
    class Director
      def initialize(file, player)
        @file = file
        @player = player
        @definitions = Definitions.new(file.path)
        @lock = Mutex.new
        @busy = false
        @problem = nil
        @remarks = []
      end

      def report
        { title: Quotation.readable(File.basename(@file.path)), busy: @busy, problem: @problem, remarks: @remarks }
      end

      def change(name, text)
        @lock.synchronize do
          changed = recipe.with_param(name, text)
          @player.showing.restarts?(name) ? restart(changed) : @player.change(name, changed)
        end
      end

      # Without a seed, one is drawn.
      def reset(seed) = @lock.synchronize { restart(recipe.with_seed(seed || SecureRandom.random_number(1 << 32))) }

      def reload
        @lock.synchronize do
          # The interpreter looks up constants and methods as it steps, and they are about to be replaced.
          @player.showing.simulation.backend == :ruby ? @player.holding { load_again } : load_again
        end
      rescue StandardError, NoMemoryError => e
        @problem = Text.of_error(e)
      end

      private

      def recipe = @player.showing.recipe

      def restart(changed) = busy { @player.show(Showing.new(changed)) }

      def load_again
        remarks = []
        busy do
          showing = @definitions.replace { Showing.new(recipe.with_model(@file.model { nil }) { remarks << _1 }) }
          @player.show(showing)
          @problem = nil
          @remarks = remarks
        end
      end

      def busy
        @busy = true
        yield
      ensure
        @busy = false
      end
    end
  end
end
