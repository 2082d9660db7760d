# frozen_string_literal: true

module MasCUDA
  module View
    # Steps the simulation in short batches, and between them does what other threads ask. `perform` and `close` are
    # for the thread that owns the simulation, and the other public methods are for the rest.
    class Player
      FIRST_LIMIT = 30
      # A batch lasts as long as the last drawing did, within these seconds, so that stepping gets half the time.
      BATCH_SECONDS = (0.01..0.1)
      # How long a request for a frame waits for the next step. The page then asks again, with its newest camera.
      PATIENCE = 0.1
      PLOT_SECONDS = 0.1

      # `report` is replaced and never changed, so reading it waits for no step.
      attr_reader :showing, :report

      def initialize(showing)
        @showing = showing
        @inbox = Inbox.new
        @pace = Pace.new(FIRST_LIMIT)
        @playing = @held = @stopped = false
        @fault = @painted = nil
        @scene = @step = 0
        @drawing_seconds = @plots_due = 0.0
        publish
      end

      # Ends only by an exception, such as Ctrl-C's.
      def perform
        loop do
          @inbox.serve(running? ? [@pace.rest, PATIENCE].min : PATIENCE)
          next unless running? && @pace.rest.zero?

          @pace.batch(@drawing_seconds.clamp(BATCH_SECONDS)) { |count| advance(count) }
          publish
        end
      end

      def close = showing.simulation.close

      def play = changing { @playing = true }

      def pause = changing { @playing = false }

      def step
        changing(-> { !@held }) do
          @playing = false
          advance(1)
        end
      end

      def limit(steps) = changing { @pace.limit = steps }

      def change(name, recipe)
        changing do
          showing.change(name, recipe)
          @scene += 1
        end
      end

      # Closes the simulation that was on show.
      def show(another)
        changing do
          close
          @showing = another
          @fault = nil
          @stopped = false
          @step = 0
          @scene += 1
        end
      end

      # No step is made during the block.
      def holding
        @inbox.call { @held = true }
        yield
      ensure
        @held = false
      end

      # A frame with its scene and step, or nil if the scene is still the one that the page has `seen`. A page keeps
      # several requests waiting, and each new scene answers one of them.
      def draw(shot, seen)
        deadline = View.now + PATIENCE
        @inbox.call(-> { seen.nil? || ![seen, @painted].include?(@scene) || View.now >= deadline }) do
          paint(shot) unless seen == @scene
        end
      end

      # Runs the block between two steps.
      def visit = @inbox.call { yield showing }

      private

      def running? = @playing && !@held

      def changing(ready = -> { true })
        @inbox.call(ready) do
          yield
          @pace.restart
          publish
        end
      end

      # Returns the number of steps made.
      def advance(count)
        before = @step
        minding { @stopped = showing.simulation.run(count).stopped? }
        @playing = false if @stopped
        minding { @step = showing.simulation.steps }
        @scene += 1
        @step - before
      end

      def paint(shot)
        started = View.now
        @painted = @scene
        frame = showing.painter.draw(width: shot[:width], height: shot[:height], camera: shot[:camera])
        @drawing_seconds = View.now - started
        [frame, @scene, @step]
      end

      def publish
        update_plots if !@playing || View.now >= @plots_due
        @report = { status:, setup: showing.setup, plots: showing.plots.snapshot }
      end

      def status
        { scene: @scene, step: @step, playing: @playing, stopped: @stopped, fault: @fault, limit: @pace.limit,
          rate: (@pace.rate if @playing) }
      end

      # While playing, this gets at most a tenth of the time.
      def update_plots
        started = View.now
        minding { showing.plots.update }
        @plots_due = started + [PLOT_SECONDS, 10 * (View.now - started)].max
      end

      def minding
        yield
      rescue Error, NoMemoryError => e
        @fault ||= Text.of_error(e)
        @playing = false
      end
    end
  end
end
