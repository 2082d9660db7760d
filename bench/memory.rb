# frozen_string_literal: true

require_relative "tools"

# How much of the GPU large flocks take, as the driver sees it. No other process may use a GPU meanwhile.
class Memory
  STEPS = 5
  # Sizes, and the bytes that each may take beyond the CUDA context.
  LIMITS = { 16_000_000 => 1.3e9, 1_000_000_000 => nil }.freeze
  COLUMNS = { "Boids" => 13, "GB beyond the context" => 5, "Limit" => 5, "Bytes a boid" => 5, "Start, s" => 5,
              "ms a step" => 5, "Order" => 9 }.freeze

  def initialize(gpu)
    @gpu = gpu
    @boids = Workloads::ALL.fetch("boids")
    @smi = Tools.find("nvidia-smi", "/usr/local/nvidia/bin")
  end

  def print
    return puts "Memory is left out: it needs #{@gpu ? "nvidia-smi" : "a GPU"}." unless @gpu && @smi

    @boids.create(1000, :cuda).step.close
    context = used_bytes or return
    table = Table.new(COLUMNS)
    skipped = LIMITS.filter_map do |count, limit|
      table.row(*cells(count, limit, context))
      nil
    rescue MasCUDA::DeviceError => e
      raise unless e.message.match?(/memory/i)

      "#{Table.count(count)} boids are left out: #{e.message}"
    end
    puts "", "Memory is what nvidia-smi reports after #{STEPS + 1} steps, less the #{Table.figure(context / 1e9)} GB " \
             "in use with the context alone.", skipped
  end

  private

  def cells(count, limit, context)
    created = now
    flock = @boids.create(count, :cuda).step
    started = now
    flock.run(STEPS)
    milliseconds = (now - started) * 1000 / STEPS
    bytes = (used_bytes || Float::NAN) - context
    Tools.complain("#{Table.count(count)} boids take more memory than their limit") if limit && bytes > limit
    figures = [bytes / 1e9, limit && limit / 1e9, bytes.fdiv(count), started - created, milliseconds]
    [Table.count(count), *figures.map { Table.figure(_1) }, Table.figure(checked_order(flock, count))]
  ensure
    flock&.close
  end

  # The mean of n random headings is about 1 / sqrt(n) long, and a few steps align only near neighbours.
  def checked_order(flock, count)
    order = flock.metric(:order)
    plausible = flock.boids.count == count && (0.01..10).cover?(order * Math.sqrt(count))
    Tools.complain("#{Table.count(count)} boids are not a flock with random headings") unless plausible
    order
  end

  def used_bytes
    Tools.execute(@smi, "--query-gpu=memory.used", "--format=csv,noheader,nounits")&.lines&.sum { _1.to_i << 20 }
  end

  def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
end
