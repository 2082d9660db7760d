# frozen_string_literal: true

require "open3"

# Other programs. One that fails says why, and makes the benchmark fail once it has printed the rest.
module Tools
  def self.find(name, *folders)
    [*ENV.fetch("PATH", "").split(":"), *folders].map { File.join(_1, name) }.find { File.executable?(_1) }
  end

  # What the command printed, or nil.
  def self.execute(*command)
    output, status = Open3.capture2e(*command)
    status.success? ? output : complain("#{command.join(" ")} failed:\n#{output}")
  rescue SystemCallError => e
    complain("#{command.first} failed: #{e.message}")
  end

  def self.complain(message)
    warn "bench: #{message}"
    @failed = true
    nil
  end

  def self.failed? = @failed
end
