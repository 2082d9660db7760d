# frozen_string_literal: true

# The length of boids in Ruby and in CUDA, in lines that are neither blank nor only a comment. Of the CUDA it counts
# boids.cu up to the self-check, and nothing of the cell index, random numbers, launches and timing in its headers.
module Lines
  def self.summary
    ruby = code(File.read(File.expand_path("../examples/boids.rb", __dir__)), "#").size
    cuda = code(File.read(File.expand_path("baselines/boids.cu", __dir__)), "//").index { _1.include?(" check(") }
    "Boids is #{ruby} lines of Ruby and #{cuda} of CUDA: #{format("%.2f", ruby.fdiv(cuda))} times as many."
  end

  def self.code(text, comment) = text.lines.map(&:strip).reject { _1.empty? || _1.start_with?(comment) }
  private_class_method :code
end
