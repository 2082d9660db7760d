# frozen_string_literal: true

$LOAD_PATH.unshift(File.expand_path("../ruby-ext/lib", __dir__))
require_relative "../examples/boids"
require_relative "table"

# The milliseconds from asking for a picture of boids to having its pixels in Ruby:
#
#   ruby bench/pictures.rb [cuda|cpu] [COUNT...]
module PictureSpeed
  SIZE = { width: 1280, height: 720 }.freeze
  ZOOMS = [1, 4, 100].freeze
  STEPS = 100
  PICTURES = 21

  class << self
    def report(backend, counts)
      table = Table.new("Boids" => 10, **ZOOMS.to_h { ["Zoom #{_1}", 8] })
      counts.each do |count|
        sim = Flock.new(backend:, count:, width: Math.sqrt(2 * count), seed: 1).run(STEPS)
        table.row(Table.count(count), *ZOOMS.map { Table.figure(1000 * median_seconds(sim, _1)) })
        sim.close
      end
    end

    private

    def median_seconds(sim, zoom)
      pictures = MasCUDA.const_get(:Pictures)
      painter = pictures::Painter.new(sim)
      Array.new(PICTURES) do
        sim.step
        started = Process.clock_gettime(Process::CLOCK_MONOTONIC)
        painter.draw(**SIZE, camera: pictures::Camera.new(zoom:))
        Process.clock_gettime(Process::CLOCK_MONOTONIC) - started
      end.sort[PICTURES / 2]
    end
  end
end

if $PROGRAM_NAME == __FILE__
  counts = ARGV.drop(1).map { Integer(_1) }
  PictureSpeed.report(ARGV.fetch(0, "cuda").to_sym, counts.empty? ? [1_000_000, 10_000_000] : counts)
end
