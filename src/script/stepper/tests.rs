use itertools::Itertools;

use super::{Moment, Stepper};
use crate::script::{Conditions, translate};
use crate::testing::test;

const NETWORK: &str = "class Block(nn.Module):
    def __init__(self, before, after):
        super().__init__()
        self.fc = nn.Linear(before, after)
    def forward(self, x):
        h = self.fc(x)
        if h.shape[1] == 5:
            doubled = h * 2
        print(h.shape[1])
        return h.relu()
model = nn.Sequential(Block(3, 4), Block(4, 5), Block(5, 6))
y = model(torch.ones(2, 3))";

fn stepper(code: &str, conditions: Conditions) -> Stepper {
    let mut training = super::Training::new(code, vec![], conditions).unwrap();
    Stepper::new(translate(code, vec![], conditions).unwrap().into(), &mut training).unwrap()
}

fn at(stepper: &mut Stepper, text: &str, near: usize) -> Moment {
    let offset = stepper.script.code.find(text).unwrap();
    stepper.moment(stepper.stop_at(offset, near).unwrap()).unwrap()
}

fn shape_at<'a>(moment: &'a Moment, code: &str, text: &str) -> Option<&'a str> {
    let offset = code.find(text).unwrap();
    moment.shapes.iter().find(|own| (own.from..own.to).contains(&offset)).map(|own| &*own.text)
}

fn variable<'a>(moment: &'a Moment, name: &str) -> Option<&'a str> {
    let variables = &moment.calls.last().unwrap().variables;
    variables.iter().find(|own| own.name == name).map(|own| &*own.text)
}

#[test]
fn each_call_has_its_own_shapes_with_or_without_values() {
    for has_values in [true, false] {
        let mut stepper = stepper(NETWORK, Conditions { has_values, ..Conditions::default() });
        let visits = at(&mut stepper, "h = self", 0).visits;
        let layers = visits.iter().map(|visit| visit.layer.as_deref().unwrap()).collect_vec();
        assert_eq!(layers, ["model[0]", "model[1]", "model[2]"]);
        let expected =
            [(2, "2×6", None, "4\n5\n"), (0, "2×4", None, ""), (1, "2×5", Some("2×5"), "4\n")];
        for (call, h, doubled, printed) in expected {
            let moment = stepper.moment(visits[call].stop).unwrap();
            assert_eq!(shape_at(&moment, NETWORK, "h = self"), Some(h));
            assert_eq!(shape_at(&moment, NETWORK, "doubled"), doubled);
            assert_eq!((&*moment.printed, variable(&moment, "h")), (printed, None));
            let later = at(&mut stepper, "return h", moment.stop);
            assert_eq!(variable(&later, "h"), Some(&*format!("{h} float32")));
        }
    }
}

#[test]
fn a_turn_of_a_loop_has_its_own_shapes_above_and_below() {
    let code = "for n in range(1, 4):\n    a = np.ones(n)\n    pass\n    b = np.ones((n, n))";
    let mut stepper = stepper(code, Conditions::default());
    let second = at(&mut stepper, "pass", 0).visits[1].stop;
    let moment = stepper.moment(second).unwrap();
    assert_eq!(["a =", "b ="].map(|text| shape_at(&moment, code, text)), [Some("2"), Some("2×2")]);
}

#[test]
fn each_level_of_a_recursion_has_its_own_shapes() {
    let code = "def grown(n):
    if n == 0:
        return np.ones(1)
    longer = np.tile(grown(n - 1), 2)
    return longer
y = grown(3)";
    let mut stepper = stepper(code, Conditions::default());
    for (visit, shape) in at(&mut stepper, "longer =", 0).visits.iter().zip_eq(["8", "4", "2"]) {
        assert_eq!(shape_at(&stepper.moment(visit.stop).unwrap(), code, "longer ="), Some(shape));
    }
}

#[test]
fn going_back_gives_what_going_forward_gave() {
    let code = "total = 0\nfor i in range(5000):\n    total += i";
    let mut stepper = stepper(code, Conditions::default());
    let visits = at(&mut stepper, "total +=", 0);
    assert_eq!(visits.visit_count, 5000);
    for stop in [4901, 301, 303, 4097, 3] {
        let moment = stepper.moment(stop).unwrap();
        let number = |name| variable(&moment, name).unwrap().parse::<usize>().unwrap();
        assert_eq!(number("total"), (0..number("i")).sum::<usize>());
    }
    assert_eq!(variable(&stepper.moment(visits.stops).unwrap(), "total"), Some("12497500"));
}

#[test]
fn code_that_fails_can_be_stepped_to_its_end() {
    let code = "def f(n):\n    return 1 / n\nk = 1\nf(k)\nf(0)\nk = 2";
    let mut stepper = stepper(code, Conditions { ends_at_error: true, ..Conditions::default() });
    let call = at(&mut stepper, "f(k)", 0);
    assert_eq!(call.next_here, Some(call.stop + 2));
    let last = stepper.moment(call.stops - 1).unwrap();
    assert_eq!((last.calls.len(), variable(&last, "n")), (2, Some("0")));
    assert_eq!(variable(&stepper.moment(call.stops).unwrap(), "k"), Some("1"));
}

#[test]
fn a_comprehension_is_one_stop_and_has_the_shapes_of_its_statement() {
    let code = "a, b = [t.T for t in np.ones((2, 3, 4))]";
    let moment = stepper(code, Conditions::default()).moment(0).unwrap();
    assert_eq!((moment.stops, shape_at(&moment, code, "a, b")), (1, Some("4×3, 4×3")));
}
