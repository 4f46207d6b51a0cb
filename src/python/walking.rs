//! Goes through every part of a program's tree.

use super::syntax::{Expr, ExprKind, FunctionDef, Passed, Program, Statement, StatementKind};

#[derive(Clone, Copy)]
pub enum TreePart<'a> {
    Statement(&'a Statement),
    Node(&'a Expr),
}

impl<'a> TreePart<'a> {
    /// Itself and all that lies within it, with each part before its own parts.
    pub fn walk(self) -> impl Iterator<Item = Self> {
        let mut open = vec![self];
        std::iter::from_fn(move || {
            let part = open.pop()?;
            open.extend(part.children().into_iter().rev());
            Some(part)
        })
    }

    pub fn node(self) -> Option<&'a Expr> {
        if let Self::Node(node) = self { Some(node) } else { None }
    }

    pub fn children(self) -> Vec<Self> {
        match self {
            Self::Statement(statement) => of_action(&statement.action),
            Self::Node(node) => of_kind(&node.kind),
        }
    }
}

impl Program {
    /// The names in the targets of every `for` that lies in no function or class.
    pub fn loop_variables(&self) -> Vec<String> {
        let (mut names, mut open) = (vec![], block(&self.statements));
        while let Some(part) = open.pop() {
            let TreePart::Statement(Statement { action, .. }) = part else { continue };
            if let StatementKind::For { target, .. } = action {
                names.extend(target.walk().filter_map(Expr::name).map(String::from));
            }
            open.extend(part.children());
        }
        names
    }
}

impl Expr {
    /// Itself and every expression within it.
    pub fn walk(&self) -> impl Iterator<Item = &Self> {
        TreePart::Node(self).walk().filter_map(TreePart::node)
    }

    pub fn name(&self) -> Option<&str> {
        if let ExprKind::Name(name) = &self.kind { Some(name) } else { None }
    }

    /// The items of a list or a tuple, unless one of them is starred.
    pub fn items(&self) -> Option<&[Self]> {
        let (ExprKind::List(items) | ExprKind::Tuple(items)) = &self.kind else { return None };
        items.iter().all(|item| !matches!(item.kind, ExprKind::Starred(_))).then_some(items)
    }
}

fn nodes<'a>(nodes: impl IntoIterator<Item = &'a Expr>) -> Vec<TreePart<'a>> {
    nodes.into_iter().map(TreePart::Node).collect()
}

fn block(statements: &[Statement]) -> Vec<TreePart<'_>> {
    statements.iter().map(TreePart::Statement).collect()
}

fn arguments(passed: &[Passed]) -> Vec<TreePart<'_>> {
    nodes(passed.iter().map(|one| &one.value))
}

fn scope(function: &FunctionDef) -> Vec<TreePart<'_>> {
    let defaults = function.parameters.iter().filter_map(|parameter| parameter.default.as_ref());
    [nodes(defaults), block(&function.body)].concat()
}

fn of_kind(kind: &ExprKind) -> Vec<TreePart<'_>> {
    match kind {
        ExprKind::None
        | ExprKind::Ellipsis
        | ExprKind::Number(_)
        | ExprKind::Text(_)
        | ExprKind::Name(_)
        | ExprKind::Unmodelled(_) => vec![],
        ExprKind::Joined(items)
        | ExprKind::List(items)
        | ExprKind::Tuple(items)
        | ExprKind::Set(items) => nodes(items),
        ExprKind::Attribute(inner, _)
        | ExprKind::Starred(inner)
        | ExprKind::Unary(_, inner)
        | ExprKind::Named(_, inner)
        | ExprKind::Yield(inner) => nodes([&**inner]),
        ExprKind::Field { value: first, spec: second, .. } | ExprKind::Index(first, second) => {
            nodes([&**first, second])
        }
        ExprKind::Dict(entries) => {
            nodes(entries.iter().flat_map(|(key, value)| key.iter().chain([value])))
        }
        ExprKind::Call(callee, passed) => [nodes([&**callee]), arguments(passed)].concat(),
        ExprKind::Slice(parts) | ExprKind::Choice(parts) => nodes(&**parts),
        ExprKind::Binary(_, sides) => nodes(&**sides),
        ExprKind::Comparison(first, rest) => {
            nodes([&**first].into_iter().chain(rest.iter().map(|(_, node)| node)))
        }
        ExprKind::Function(function) => scope(function),
        ExprKind::Comprehension(function, items) => [nodes([&**items]), scope(function)].concat(),
        ExprKind::Class(body, bases) => [arguments(bases), scope(body)].concat(),
    }
}

fn of_action(action: &StatementKind) -> Vec<TreePart<'_>> {
    match action {
        StatementKind::Pass
        | StatementKind::Break
        | StatementKind::Continue
        | StatementKind::Import(_) => vec![],
        StatementKind::Assign { targets, value } => nodes(targets.iter().chain([value])),
        StatementKind::Annotate { target, value, .. } | StatementKind::Assert(target, value) => {
            nodes([target].into_iter().chain(value))
        }
        StatementKind::Update { target, value, .. } => nodes([target, value]),
        StatementKind::Delete(node)
        | StatementKind::Evaluate(node)
        | StatementKind::Return(node) => nodes([node]),
        StatementKind::Gather(items) => nodes(items),
        StatementKind::Raise(exception) => nodes(exception),
        StatementKind::If { branches, otherwise } => {
            let branches = branches.iter().flat_map(|(test, body)| [nodes([test]), block(body)]);
            branches.flatten().chain(block(otherwise)).collect()
        }
        StatementKind::While { condition, body, otherwise } => {
            [nodes([condition]), block(body), block(otherwise)].concat()
        }
        StatementKind::For { target, items, body, otherwise } => {
            [nodes([target, items]), block(body), block(otherwise)].concat()
        }
        StatementKind::With { manager, target, body } => {
            [nodes([manager]), nodes(target), block(body)].concat()
        }
        StatementKind::Try { body, handlers, otherwise, finally } => {
            let handlers = handlers.iter().flat_map(|own| [nodes(&own.class), block(&own.body)]);
            [block(body), handlers.flatten().collect(), block(otherwise), block(finally)].concat()
        }
    }
}
