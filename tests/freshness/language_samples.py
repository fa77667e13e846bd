"""One file per language with every kind of symbol. The golden fingerprints are taken from these: do not edit them."""

SAMPLES = {
    "a.py": '''
RETRIES = 3
low, high = 1, 2
if RETRIES:
    def pick(): return 1
else:
    def pick(): return 2

@cached
class Client(Base):
    """Talks to the shop."""
    limit: int = 0x10

    @property
    def name(self): return self._name
    @name.setter
    def name(self, value): self._name = value

    async def send(self, *parts, wait=1.5):
        local = f"{parts!r:>{wait}} sent" "\\n"
        def inner(): return (local,)
        for part in parts:
            if part and not (wait + 1) * 2 > 3:
                await self.post(part[1:], b"x")
        return inner

def route(a, b):
    with a as x, b:
        del x[0], x[1, :]
    if a: pass
    elif b: return lambda y: (y, -1)
    match a, b:
        case 1, _: return r"\\d"
''',
    "a.js": """
export const RETRIES = 3, { low, top: high } = range;
export const twice = async x => { const local = x * (2 + 1); return `${local}!`; };
export default class Client extends Base {
  static limit = 0x10;
  #secret() { return /a+/gi; }
  get name() { return { 'a': 1, b: [1, 2] }; }
}
function Old() {}
Old.prototype.run = function () { for (let i = 0; i < 3; i++) new Thing; };
exports.view = () => <p class='x'>Hello {name}</p>;
const api = { get(url) { return url; } };
""",
    "a.ts": """
export interface Shape { area(): number; readonly name?: string }
export type Id = | string | (number & {});
enum Color { Red, Green = 2 }
export function parse(a: string): number;
export function parse(a: any): any { return a as number; }
namespace Geo { export const ORIGIN = 0; }
@Component({})
export abstract class Widget<T> {
  private size: number = 1;
  @Input() draw(): void { this.size! += 1; }
}
""",
    "a.tsx": """
export const Button = ({ label }: Props) => <b title="x">{label} now &amp; then</b>;
export const blank = () => ({});
""",
    "a.go": """
package shop

const (
	Red = iota
	Green
)
var low, high = 1, 2
type Store[T any] struct { items []T }
type Reader interface { Read() error }
func (s *Store[T]) Add(item T) error {
	local := (1 + 2) * 3
	if local > 0x10 { return errors.New(`full`) }
	return nil
}
func New() *Store[int] { return &Store[int]{items: nil} }
""",
    "a.rs": """
const RETRIES: u32 = 1_000;
#[derive(Debug)]
pub struct Store<T> { items: Vec<T> }
enum Color { Red }
trait Read { fn read(&self); }
impl<T> Store<T> {
    pub fn add(&mut self, item: T) -> (u8,) {
        let local = |x| (x + 1) * 2;
        match item { None => return (0,), _ => println!("{}", r"a") }
        (1,)
    }
}
impl Read for io::File { fn read(&self) {} }
mod inner { pub fn help<T>() where T: Copy {} }
macro_rules! twice { ($x:expr) => { $x * 2 }; }
""",
    "A.java": """
package shop;
public class Store<T> {
    static final int RETRIES = 0x10, WAIT = 2;
    Store() { run(x -> x); }
    @Override public int add(T item) { int local = (1 + 2) * 3; if (local > 1) return 'a'; return 0; }
    int add(String a, String b) { return "x\\n".length(); }
    enum Color { RED }
    interface Reader { void read(); }
    record Point(int x) {}
}
""",
    "a.c": """
#define RETRIES 3
#define MAX(a, b) ((a) > (b) ? (a) : (b))
typedef struct { int size; } Store;
struct node { struct node *next; };
enum color { RED };
static const char *names[] = {"a" "b", "c"};
int declared(void);
static int *add(int a);
#ifdef FAST
static int *add(int a) { int local = (a + 0x10) * 2; return *(&p + local); }
#endif
void each(void) { list_for_each(item, struct node *) { use(item); } }
""",
    "a.cpp": """
namespace shop {
constexpr int kRetries = 1'000;
template <typename T> class Store {
 public:
  ~Store();
  int add(T item);
  int size() const { return size_; }
 private:
  int size_ = 0;
};
template <typename T> int Store<T>::add(T item) { auto local = R"(a)"; return (1 + 2) * 3; }
enum class Color { Red };
using Id = int;
}
int& shop::Other::get() { return value; }
""",
}
