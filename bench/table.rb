# frozen_string_literal: true

# A Markdown table that also lines up in a terminal. Each row is printed as soon as it is measured.
class Table
  def self.count(number) = number.round.to_s.gsub(/\B(?=(\d{3})+\z)/, ",")

  # Three significant digits, without an exponent.
  def self.figure(number)
    return unless number&.finite?

    rounded = Float(format("%.2e", number))
    return count(rounded) if rounded >= 100 || rounded == 0

    format("%.#{2 - Math.log10(rounded).floor}f", rounded)
  end

  def self.ratio(number, base) = number && base && figure(number.fdiv(base))

  # `widths` has the heading and the least width of each column.
  def initialize(widths)
    @widths = widths.map { |heading, width| [heading.size, width].max }
    row(*widths.keys)
    row("-" * @widths.first, *@widths.drop(1).map { ":".rjust(_1, "-") })
  end

  def row(name, *cells)
    padded = cells.zip(@widths.drop(1)).map { |cell, width| cell.to_s.rjust(width) }
    puts "| #{[name.ljust(@widths.first), *padded].join(" | ")} |"
  end
end
